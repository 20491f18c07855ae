from servers.banking import DOMAIN
from servers.core.serving.standalone import main

if __name__ == "__main__":
    raise SystemExit(main(DOMAIN))
