"""The whole job of each command, from files to files. The command line only passes arguments and prints results."""
