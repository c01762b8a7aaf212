from alfven.cli import main

main()
