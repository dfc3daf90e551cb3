"""Static resources, custom permissions, cache partitions and the library of asset files."""

import io
import zipfile
from collections.abc import Iterator, Sequence

from sfsim.errors import InputError
from sfsim.project.components import Component, ComponentKind
from sfsim.project.project import SetupRow
from sfsim.project.rows import ProjectContext, rows_from
from sfsim.project.source_files import SourceFile
from sfsim.project.tree import FILE_MB_MAX


@rows_from(ComponentKind("customPermission", "CustomPermission", "customPermissions", "custom permission"))
def custom_permission(permission: Component, source: ProjectContext) -> Iterator[SetupRow]:
    node = permission.node
    values = {
        "MasterLabel": node.text("label") or permission.name,
        "Description": node.text("description") or None,
    }
    yield SetupRow("CustomPermission", {"DeveloperName": permission.name}, values, node.place)


@rows_from(ComponentKind("asset", "ContentAsset"))
def asset_library(asset: Component, source: ProjectContext) -> Iterator[SetupRow]:
    """An org that has an asset file has this library. The files themselves are not read."""
    key = {"DeveloperName": "sfdc_asset_company_assets"}
    yield SetupRow("ContentWorkspace", key, {"Name": "Asset Library"}, asset.node.place)


@rows_from(ComponentKind("cachePartition", "PlatformCachePartition", "cachePartitions", "cache partition"))
def cache_partition(partition: Component, source: ProjectContext) -> Iterator[SetupRow]:
    node = partition.node
    values = {"MasterLabel": node.text("masterLabel"), "IsDefaultPartition": node.flag("isDefaultPartition")}
    row = SetupRow("PlatformCachePartition", {"DeveloperName": partition.name}, values, node.place)
    yield row
    for each in node.all("platformCachePartitionTypes"):
        key = {"PlatformCachePartitionId": row.ref, "CacheType": each.required("cacheType")}
        capacity = {"AllocatedCapacity": each.number("allocatedCapacity")}
        yield SetupRow("PlatformCachePartitionType", key, capacity, each.place)


@rows_from(ComponentKind("resource", "StaticResource", noun="static resource"))
def static_resource(resource: Component, source: ProjectContext) -> Iterator[SetupRow]:
    """Read a static resource, whose content is a file of the same name, or a folder to zip."""
    node, base = resource.node, resource.path.with_name(resource.name)
    files = source.components.contents.get(base, [])
    single = next((file for file in files if file.path.parent == base.parent), None)
    if not files:
        cause = f"the static resource {resource.name} has no file or folder of that name beside it"
        source.draft.project.problems.missing.append(node.place.error(cause))  # often a build's output
        return
    body = single.read() if single else _zipped(files, len(base.parts))
    values = {
        "Body": body,
        "BodyLength": len(body),
        "ContentType": node.text("contentType") or None,
        "CacheControl": node.text("cacheControl") or None,
        "Description": node.text("description") or None,
    }
    yield SetupRow("StaticResource", {"Name": resource.name}, values, node.place)


def _zipped(files: Sequence[SourceFile], depth: int) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for file in files:
            archive.writestr(
                zipfile.ZipInfo("/".join(file.path.parts[depth:])), file.read(), zipfile.ZIP_DEFLATED
            )
            if buffer.tell() > FILE_MB_MAX * 2**20:
                raise InputError(f"this static resource is larger than {FILE_MB_MAX} MB")
    return buffer.getvalue()
