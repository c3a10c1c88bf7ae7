"""Prometheus metrics. One process answers every request, so its counts cover all workers."""

from collections.abc import Iterator
from functools import cache

from prometheus_client import CollectorRegistry, Counter, Histogram, ProcessCollector
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric

from shapegate.server.logs import RequestEntry
from shapegate.server.pool import Pool

_BUCKETS = (0.001, 0.005, 0.025, 0.1, 0.5, 2.5, 10, 60)


class Metrics:
    def __init__(self, pool: Pool) -> None:
        self._pool = pool
        self.registry = registry = CollectorRegistry()
        registry.register(self)
        ProcessCollector(registry=registry)
        requests = Counter(
            "shapegate_requests", "Requests answered.", ["route", "status"], registry=registry
        )
        seconds = Histogram(
            "shapegate_request_seconds",
            "Time from a request's headers to its answer.",
            ["route"],
            buckets=_BUCKETS,
            registry=registry,
        )
        reports = Counter("shapegate_reports", "Reports given.", ["verdict"], registry=registry)
        self._ops = Counter("shapegate_ops", "Ops in those reports.", registry=registry)
        # Looking a label up costs more than counting.
        self._requests = cache(requests.labels)
        self._seconds = cache(seconds.labels)
        self._reports = cache(reports.labels)

    def count(self, request: RequestEntry) -> None:
        self._requests(request.route, request.status).inc()
        self._seconds(request.route).observe(request.ms / 1000)
        if request.verdict:
            self._reports(request.verdict).inc()
            self._ops.inc(request.ops)

    def collect(self) -> Iterator[Metric]:
        pool = self._pool
        yield GaugeMetricFamily("shapegate_workers", "Workers that are running.", pool.alive)
        yield GaugeMetricFamily(
            "shapegate_jobs", "Requests that upload, wait for a worker or use one.", pool.admitted
        )
        yield CounterMetricFamily(
            "shapegate_worker_restarts", "Workers that died or were ended.", pool.replaced
        )
