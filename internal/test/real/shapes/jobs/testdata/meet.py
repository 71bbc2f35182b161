"""Each rank sends its host's name to rank 0, which counts the ranks and the hosts."""
import os
import socket
import time

import packed  # only the shipped environment has it

rank, size = int(os.environ["RANK"]), int(os.environ["WORLD_SIZE"])
address = (os.environ["MASTER_ADDR"], int(os.environ["MASTER_PORT"]))
with open(os.path.join(os.environ["YARNKIT_OUTPUT"], "place"), "w") as out:
    print(os.environ["NM_HOST"], os.environ["LOCAL_RANK"], os.environ["LOCAL_WORLD_SIZE"], file=out)

if rank == 0:
    with socket.create_server(("", address[1])) as server:
        peers = [server.accept()[0].makefile().read() for _ in range(size - 1)]
    print(packed.GREETING, len(peers) + 1, "ranks on", len({os.environ["NM_HOST"], *peers}), "hosts")
else:
    while True:
        try:
            with socket.create_connection(address) as connection:
                connection.sendall(os.environ["NM_HOST"].encode())
            break
        except ConnectionRefusedError:
            time.sleep(0.1)
