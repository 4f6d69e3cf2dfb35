from genebench.cli.main import main

main()
