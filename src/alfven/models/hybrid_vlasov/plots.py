def figures(case, run):
    return iter(())
