"""The server, killed at its first diagnostics, unless the file that is named on the command line exists."""

import os
import subprocess
import sys

if __name__ == "__main__":
    is_mended = os.path.exists(sys.argv[1])
    with subprocess.Popen([sys.executable, "-P", "-m", "mlird"], stdout=subprocess.PIPE) as server:
        while data := server.stdout.read1():
            if b"publishDiagnostics" in data and not is_mended:
                server.kill()
                sys.exit(1)
            sys.stdout.buffer.write(data)
            sys.stdout.buffer.flush()
