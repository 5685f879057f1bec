from testhint_hook.main import main

main()
