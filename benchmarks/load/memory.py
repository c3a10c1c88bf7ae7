"""Memory must stay level over 100,000 mixed requests, no two of them alike."""

from concurrent.futures import ThreadPoolExecutor

from benchmarks.load.workload import MB, processes, send_mixed
from tests.live_server import live_server

REQUESTS, STEP, CLIENTS = 100_000, 10_000, 3


def main():
    totals = []
    with live_server() as server, ThreadPoolExecutor(CLIENTS) as clients:
        for start in range(0, REQUESTS, STEP):
            shares = [range(start + n, start + STEP, CLIENTS) for n in range(CLIENTS)]
            assert all(clients.map(lambda share: all(send_mixed(server.port, share)), shares))
            resident = [round(each.memory_info().rss / MB) for each in processes(server)]
            descriptors = sum(each.num_fds() for each in processes(server))
            print(f"{start + STEP:>7,} requests: {resident} MB, {descriptors} descriptors")
            totals.append(sum(resident))
    assert totals[-1] <= 1.05 * totals[len(totals) // 2 - 1]


if __name__ == "__main__":
    main()
