"""A package's install and uninstall scripts, which only tests run."""

from dataclasses import dataclass

from sfsim.apex.current_test import running_test
from sfsim.apex.registry import apex, declare, declare_interface, library_slot
from sfsim.apex.runtime.runtime import Runtime
from sfsim.apex.runtime.values import Instance
from sfsim.apex.stdlib.identifiers import Version


@dataclass(frozen=True)
class ScriptContext:
    organization_id: str
    user_id: str
    previous: Version | None = None
    is_push: bool = False


declare_interface("System.InstallHandler", "void InstallHandler.onInstall(InstallContext)")
declare_interface("System.UninstallHandler", "void UninstallHandler.onUninstall(UninstallContext)")
declare_interface("System.InstallContext")
declare_interface("System.UninstallContext")
declare("System.InstallContextImpl", python=ScriptContext, implements=["InstallContext", "UninstallContext"])
for _signature, _read in {
    "Id InstallContext.organizationId()": lambda context: context.organization_id,
    "Id InstallContext.installerId()": lambda context: context.user_id,
    "Version InstallContext.previousVersion()": lambda context: context.previous,
    "Boolean InstallContext.isUpgrade()": lambda context: context.previous is not None,
    "Boolean InstallContext.isPush()": lambda context: context.is_push,
    "Id UninstallContext.organizationId()": lambda context: context.organization_id,
    "Id UninstallContext.uninstallerId()": lambda context: context.user_id,
}.items():
    apex(_signature, overridable=True)(_read)


@apex(
    "static void Test.testInstall(InstallHandler, Version?)",
    "static void Test.testInstall(InstallHandler, Version?, Boolean)",
)
def install(rt: Runtime, script: Instance, previous: Version | None, is_push: bool = False) -> None:
    running_test(rt, "Test.testInstall")
    context = ScriptContext(rt.db.organization["Id"], rt.user.id, previous, is_push)
    getattr(script, library_slot("InstallHandler", "onInstall", 1))(rt, context)


@apex("static void Test.testUninstall(UninstallHandler)")
def uninstall(rt: Runtime, script: Instance) -> None:
    running_test(rt, "Test.testUninstall")
    context = ScriptContext(rt.db.organization["Id"], rt.user.id)
    getattr(script, library_slot("UninstallHandler", "onUninstall", 1))(rt, context)
