"""DML. Apex, flows, Python jobs and the API all save through here; sfsim.database.dml.order explains how."""

from sfsim.database.dml.change import Operation, Options, SaveResult
from sfsim.database.dml.statement import empty_recycle_bin, save

__all__ = ["Operation", "Options", "SaveResult", "empty_recycle_bin", "save"]
