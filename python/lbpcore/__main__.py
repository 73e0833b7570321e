from lbpcore.cli import main

main()
