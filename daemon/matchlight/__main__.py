from matchlight.cli import main

main(prog_name="matchlight")
