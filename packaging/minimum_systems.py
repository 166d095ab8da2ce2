"""The oldest systems for which the pinned libraries are published. The limits are those of their wheels' tags."""

import platform
import sysconfig

OLDEST_MACOS = "14"
OLDEST_GLIBC_BY_PLATFORM = {"linux-x86_64": "2.34", "linux-aarch64": "2.39"}
_HIDDEN_MACOS_VERSION = "10.16"
"""What every macOS from 11 on tells a Python that was built for an earlier one."""


def unmet_need_here() -> str | None:
    python_platform = sysconfig.get_platform()
    if python_platform.startswith("macosx"):
        return unmet_need(python_platform, platform.mac_ver()[0])
    library, version = platform.libc_ver()
    return unmet_need(python_platform, version if library == "glibc" else "")


def unmet_need(python_platform: str, version: str) -> str | None:
    """What MissLens needs and the system lacks. `version` is that of macOS, or of glibc if there is one."""
    if python_platform == "win-amd64":
        return None
    if python_platform.startswith("win"):
        return "the 64-bit Python for Intel and AMD processors (x64), also on an Arm computer. Install that one."
    if python_platform.startswith("macosx"):
        if version != _HIDDEN_MACOS_VERSION and _is_older(version, OLDEST_MACOS):
            return f"macOS {OLDEST_MACOS} or later; this is {version}."
        return None
    oldest_glibc = OLDEST_GLIBC_BY_PLATFORM.get(python_platform)
    if oldest_glibc is None:
        return f"Windows, macOS or Linux on an x86-64 or Arm processor; this is {python_platform}."
    if not version or _is_older(version, oldest_glibc):
        return f"a Linux with glibc {oldest_glibc} or later; this one has {version or 'another C library'}."
    return None


def _is_older(version: str, other: str) -> bool:
    return _numbers(version) < _numbers(other)


def _numbers(version: str) -> list[int]:
    return [int(number) for number in version.split(".") if number.isdigit()]
