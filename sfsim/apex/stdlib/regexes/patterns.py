"""Pattern."""

from dataclasses import dataclass

from sfsim import java_regex
from sfsim.apex.registry import apex, declare

COMPILE_US = 5  # assumed


@dataclass(frozen=True)
class Pattern:
    source: str

    def __str__(self) -> str:
        return self.source

    @property
    def compiled(self) -> java_regex.Regex:
        return java_regex.compiled(self.source)


declare("System.Pattern", python=Pattern)
apex("String Pattern.pattern()")(str)


@apex("static Pattern Pattern.compile(String)", cpu_us=COMPILE_US)
def compile_pattern(source: str) -> Pattern:
    java_regex.compiled(source)
    return Pattern(source)


@apex("static String Pattern.quote(String)")
def quote(text: str) -> str:
    return r"\Q" + text.replace(r"\E", r"\E\\E\Q") + r"\E"
