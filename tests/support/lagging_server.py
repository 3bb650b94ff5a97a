"""The server, with its replies held back for as long as the file that is named on the command line exists."""

import os
import subprocess
import sys
import time

if __name__ == "__main__":
    with subprocess.Popen([sys.executable, "-P", "-m", "mlird"], stdout=subprocess.PIPE) as server:
        while data := server.stdout.read1():
            while os.path.exists(sys.argv[1]):
                time.sleep(0.05)
            sys.stdout.buffer.write(data)
            sys.stdout.buffer.flush()
