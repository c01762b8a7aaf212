"""Problems with known answers, which `alfven verify solvers` runs."""
