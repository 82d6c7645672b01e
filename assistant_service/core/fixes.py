"""The commands that many failures name as their fix. The window makes a button of each that it knows by its text."""

SETUP = "horneroctl assistant setup --yes"
ADOPT = "horneroctl assistant setup --adopt --yes"
ENABLE = "horneroctl assistant enable --yes"
DOCTOR = "horneroctl assistant doctor"
START_GATEWAY = "horneroctl assistant gateway start --yes"
RESTART_GATEWAY = f"horneroctl assistant gateway stop --yes && {START_GATEWAY}"
RESTART_ALL = f"horneroctl assistant disable --yes && {ENABLE}"


def enable_capability(name: str) -> str:
    return f"horneroctl assistant capability enable {name} --yes"
