"""The paths by which CI tools know a project's files."""

import os
from pathlib import Path


def repository_path(project: Path, file: str) -> str:
    """The file's path from the root of its git repository, or else from the project."""
    project = project.resolve()
    root = next((each for each in (project, *project.parents) if (each / ".git").exists()), project)
    return Path(os.path.relpath(project / file, root)).as_posix()
