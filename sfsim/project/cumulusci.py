"""What CumulusCI adds to a repository: the namespace in cumulusci.yml, and tokens that stand for it."""

import re
from dataclasses import replace
from pathlib import Path, PurePosixPath

from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError

from sfsim.project.source_files import SourceFile
from sfsim.project.tree import FILE_MB_MAX
from sfsim.schema.namespaces import NAMESPACE

CONFIG_FILE = "cumulusci.yml"
PREREQUISITES = "unpackaged/pre"  # folders that are deployed before the package
_TOKEN = re.compile(r"(%%%|___)(NAMESPACE(?:_DOT|_OR_C|D_ORG|D_ORG_OR_C)?)\1")


def declared_namespace(root: Path) -> str:
    """Return the namespace, or "" if the file is missing or unreadable, since it is only a hint."""
    path = root / CONFIG_FILE
    try:
        if path.is_symlink() or not path.is_file() or path.stat().st_size > FILE_MB_MAX * 2**20:
            return ""
        name = YAML(typ="base", pure=True).load(path.read_bytes())["project"]["package"]["namespace"]
    except (OSError, YAMLError, RecursionError, LookupError, TypeError):
        return ""
    return name if isinstance(name, str) and NAMESPACE.fullmatch(name) else ""


def with_tokens_replaced(file: SourceFile, namespace: str, *, is_the_orgs_own: bool) -> SourceFile:
    """Replace the namespace tokens in a file's path and content, as CumulusCI does when it deploys."""
    org_namespace = namespace if is_the_orgs_own else ""
    meanings = {
        "NAMESPACE": namespace and f"{namespace}__",
        "NAMESPACE_DOT": namespace and f"{namespace}.",
        "NAMESPACE_OR_C": namespace or "c",
        "NAMESPACED_ORG": org_namespace and f"{org_namespace}__",
        "NAMESPACED_ORG_OR_C": org_namespace or "c",
    }

    def replaced(text: str) -> str:
        return _TOKEN.sub(lambda token: meanings[token[2]], text)

    def read() -> bytes:
        content = file.read()
        # Latin-1 gives back every byte as it was, whatever the file's encoding is.
        return replaced(content.decode("latin-1")).encode("latin-1") if b"NAMESPACE" in content else content

    return replace(file, path=PurePosixPath(replaced(str(file.path))), read=read)
