from servers.core.serving.standalone import main
from servers.mock import DOMAIN

if __name__ == "__main__":
    raise SystemExit(main(DOMAIN))
