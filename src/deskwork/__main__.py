from deskwork.cli import main

main()
