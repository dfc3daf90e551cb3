"""Permission sets and sharing rules that the sf CLI's sourceBehaviorOptions have split into many files."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import PurePosixPath

from lxml import etree

from sfsim.project.components import META
from sfsim.project.nodes import Node
from sfsim.project.source_files import SourceFile, SourceTree

# By the folder that has a folder for each component: the suffix and the root element of the whole.
_WHOLES = {
    "permissionsets": ("permissionset", "PermissionSet"),
    "sharingRules": ("sharingRules", "SharingRules"),
}
# These have no parts, so a folder of them is only a way to organize files.
_OTHER_WHOLES = ("mutingpermissionset", "permissionsetgroup")


def recomposed(tree: SourceTree) -> SourceTree:
    """Join each split component into one file, as a deployment would send it."""
    files: list[SourceFile] = []
    parts: dict[PurePosixPath, list[SourceFile]] = {}
    for file in tree.files:
        folder = _component_folder(file.path)
        (parts.setdefault(folder, []) if folder else files).append(file)
    for folder, found in parts.items():
        suffix, root = _WHOLES[folder.parent.name]
        path = folder / f"{folder.name}.{suffix}{META}"
        files.append(replace(found[0], path=path, read=partial(_joined, root, found)))
    return replace(tree, files=files) if parts else tree


def _component_folder(path: PurePosixPath) -> PurePosixPath | None:
    if not path.name.endswith(META):
        return None
    name, _, suffix = path.name.removesuffix(META).rpartition(".")
    for folder in path.parents[:2]:
        if whole := _WHOLES.get(folder.parent.name):
            is_another = suffix in _OTHER_WHOLES or (suffix == whole[0] and name != folder.name)
            return None if is_another else folder
    return None


def _joined(root: str, files: Sequence[SourceFile]) -> bytes:
    """Join the parts. Each either has the same root as the whole, or is one of its elements."""
    whole = etree.Element(root)
    for file in files:
        node = Node.parse(file, None, "")
        if node.tag == root:
            whole.extend(node.element)
        else:
            suffix = file.path.name.removesuffix(META).rpartition(".")[2]
            tag = f"{suffix[:-1]}ies" if suffix.endswith("y") else f"{suffix.removesuffix('s')}s"
            etree.SubElement(whole, tag).extend(node.element)
    return etree.tostring(whole)
