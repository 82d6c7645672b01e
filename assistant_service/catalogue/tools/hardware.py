"""What the machine is made of. Serial numbers are never read."""

import re
from pathlib import Path

from assistant_service.catalogue.display import GIB, counted, mib, size, table
from assistant_service.catalogue.report import Finding, Level, present, report
from assistant_service.catalogue.sources import kernel
from assistant_service.catalogue.tool import Context, Tool, Vocabulary
from assistant_service.core.envelope import Json, Outcome
from assistant_service.core.text import one_line

_PCI_NAMES = ("usr/share/hwdata/pci.ids", "usr/share/misc/pci.ids")
_COMMON_VENDORS = {"1002": "AMD", "10de": "NVIDIA", "8086": "Intel"}
_DISPLAY_CLASS, _NETWORK_CLASS = "0x03", "0x02"
_SECTOR = 512


def _processor(root: Path) -> Json:
    text = kernel.read(root / "proc/cpuinfo") or ""
    model = re.search(r"^(?:model name|Model|Hardware|cpu|uarch)\s*: (.+)", text, re.MULTILINE)
    siblings = kernel.entries(root / "sys/devices/system/cpu", "cpu[0-9]*/topology/thread_siblings_list")
    return {
        "model": model and one_line(model[1]),
        "cores": len(set(map(kernel.label, siblings))) or None,
        "threads": len(re.findall(r"^processor\s*:", text, re.MULTILINE)) or None,
    }


def _pci_name(names: str, folder: Path) -> str:
    vendor, device = ((kernel.label(folder / each) or "").removeprefix("0x") for each in ("vendor", "device"))
    section = re.search(rf"\n{re.escape(vendor)}  (.*)((?:\n[\t#].*)*)", names)
    product = section and re.search(rf"\n\t{re.escape(device)}  (.*)", section[2])
    maker = _COMMON_VENDORS.get(vendor) or (section[1] if section else "PCI")
    return one_line(f"{maker} {product[1] if product else f'device {vendor}:{device}'}")


def _cards(root: Path) -> tuple[list[Json], list[Json]]:
    """Graphics and network cards."""
    names = next(filter(None, (kernel.read(root / each) for each in _PCI_NAMES)), "")
    cards: dict[str, list[Json]] = {_DISPLAY_CLASS: [], _NETWORK_CLASS: []}
    for folder in kernel.entries(root / "sys/bus/pci/devices"):
        if (kind := (kernel.label(folder / "class") or "")[:4]) in cards:
            details = present(
                driverVersion=kernel.label(folder / "driver/module/version"),
                memoryMiB=mib(kernel.number(folder / "mem_info_vram_total")),
            )
            cards[kind].append(
                {"name": _pci_name(names, folder), "driver": kernel.link_name(folder / "driver") or "none"} | details
            )
    if not cards[_DISPLAY_CLASS]:  # on ARM boards graphics are not on PCI
        drivers = map(kernel.link_name, kernel.entries(root / "sys/class/drm", "card[0-9]/device/driver"))
        cards[_DISPLAY_CLASS] = [{"name": "Built-in graphics", "driver": driver} for driver in drivers if driver]
    return cards[_DISPLAY_CLASS], cards[_NETWORK_CLASS]


def _disks(root: Path) -> list[Json]:
    disks = []
    for folder in kernel.entries(root / "sys/block"):
        if (sectors := kernel.number(folder / "size")) and (folder / "device").exists():
            kind = {0: "SSD", 1: "HDD", None: None}.get(kernel.number(folder / "queue/rotational"))
            if folder.name.startswith(("vd", "xvd")):
                kind = "virtual"
            elif kernel.number(folder / "removable"):
                kind = "removable"
            model = kernel.label(folder / "device/model")
            disks.append(present(name=folder.name, model=model, kind=kind, sizeGiB=round(sectors * _SECTOR / GIB, 1)))
    return disks


def describe_hardware(context: Context) -> Outcome:
    root, dmi = context.root, context.root / "sys/class/dmi/id"
    machine = " ".join(filter(None, (kernel.label(dmi / each) for each in ("sys_vendor", "product_name")))) or None
    board, firmware = kernel.label(dmi / "board_name"), kernel.label(dmi / "bios_version")
    processor, (graphics, network), disks = _processor(root), _cards(root), _disks(root)
    memory = kernel.counters(root / "proc/meminfo").get("MemTotal")
    counts = [counted(processor[f"{noun}s"], noun) for noun in ("core", "thread") if processor[f"{noun}s"]]
    rows = [
        ("Machine", machine),
        *present(Board=board, Firmware=firmware).items(),
        ("Processor", ", ".join(filter(None, (processor["model"], *counts))) or None),
        ("Memory", size(memory)),
        *(
            [
                ("Graphics", f"{each['name']}, driver {each['driver']} {each.get('driverVersion', '')}")
                for each in graphics
            ]
            or [("Graphics", "none found")]
        ),
        *(("Network", f"{each['name']}, driver {each['driver']}") for each in network),
        *(
            ("Disk", f"{each.get('model', each['name'])}, {size(each['sizeGiB'] * GIB)} {each.get('kind', '')}")
            for each in disks
        ),
    ]
    chief = [processor["model"] or "unnamed processor", f"memory {size(memory)}", *(each["name"] for each in graphics)]
    return report(
        f"Hardware: {', '.join(chief)}.",
        table(rows),
        findings=[
            Finding(
                Level.WARNING, f"{each['name']} has no driver.", "See which module it needs, and install that: lspci -k"
            )
            for each in (*graphics, *network)
            if each["driver"] == "none"
        ],
        result={
            "machine": machine,
            **present(board=board, firmware=firmware),
            "cpu": processor,
            "memoryMiB": mib(memory),
            "gpus": graphics,
            "networkCards": network,
            "disks": disks,
        },
    )


SYSTEM_HARDWARE = Tool(
    "system_hardware",
    ("system", "hardware"),
    "The machine's model, CPU, graphics and network cards with their drivers, memory and disks.",
    "diagnostics",
    describe_hardware,
    fast=True,
    vocabulary=Vocabulary(
        sure="""gpu, igpu, dgpu, vram, amdgpu, i915, nouveau, radeon, geforce, lspci, lscpu, lshw, lsblk, inxi,
        motherboard, mobo, chipset, bios, uefi, llvmpipe, opengl, vulkan, nvidia smi|driver,
        graphics|video card|driver|chip|adapter, tarjeta|placa grafica|madre|base,
        tarjeta|placa|driver|controlador de video|red, wifi|wireless|network card|driver|chip,
        what|which|que|cual cpu|processor|procesador|ssd,
        cpu|processor|procesador + model|kind|type|brand|name|modelo|marca,
        how many + cores|threads|cpus|disks|drives, cuantos + nucleos|hilos|discos,
        ssd|nvme + hdd|spinning|mecanico, ram + installed|total|instalada,
        laptop|computer|machine|pc|portatil|equipo + model|modelo|brand|marca|inside, rtx, gtx, mesa driver|version,
        hardware acceleration, aceleracion por hardware, integrated|dedicated|discrete graphics,
        ssd|disk|drive|disco + brand|model|marca|modelo""",
        likely="""hardware, specs, specifications, especificaciones, caracteristicas, components, componentes,
        graphics, grafica, graficos, nvidia, amd, intel, ryzen, driver, controlador, firmware,
        what|which disks|drives, que discos, under the hood, what|which laptop|computer|machine|pc,
        que portatil|ordenador|computadora|maquina, screen|pantalla + tearing|flicker|parpadea,
        @machine + made of|powerful|capable|potente, can + @machine + run|handle, what|whats + inside|in + @machine,
        spec, kind|type|sort|tipo of|de @machine""",
        related="fps, processor, procesador, how much ram, cuanta ram",
    ),
)
