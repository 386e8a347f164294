from payzer.cli.main import main

main()
