"""A contract for `lint-imports`. Its own graph has the imports for annotations too, which the layers must obey."""

import grimp
from importlinter.contracts.acyclic_siblings import AcyclicSiblingsContract


class AcyclicAtRunTime(AcyclicSiblingsContract):
    def check(self, graph, verbose, **options):
        at_run_time = grimp.build_graph("mlird", exclude_type_checking_imports=True, cache_dir=None)
        return super().check(at_run_time, verbose, **options)
