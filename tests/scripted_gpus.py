"""Stands in for nvidia-smi and for AMD's sysfs. A test, or its benchmark, changes what the GPUs show."""

import os

# In $GPUS, each GPU N has a file of that name while it is alive. It may have N.throttle, N.users and N.mig.
NVIDIA_SMI = r"""
cd "$GPUS" || exit 9
index=0
for gpu in ${SEES:-[0-9]}; do
    [ -e "$gpu" ] || continue
    case $1 in
    --query-gpu=index,*) echo "$index, GPU-$gpu$gpu$gpu, $(cat "$gpu"), 580.1" ;;
    --query-gpu=uuid,*) echo "GPU-$gpu$gpu$gpu, 1755, 61, $(cat "$gpu.throttle" 2>/dev/null || echo 0x4)" ;;
    --query-compute-apps=*) sed "s/^/GPU-$gpu$gpu$gpu, /" "$gpu.users" 2>/dev/null ;;
    -L) echo "GPU $index: $(cat "$gpu") (UUID: GPU-$gpu$gpu$gpu)"; cat "$gpu.mig" 2>/dev/null ;;
    esac
    index=$((index + 1))
done
[ ! -e has-dead-gpu ] || exit 15
"""


def nvidia_host(work, *models):
    """$SEES names the GPUs that a container shows, which it numbers from 0."""
    work.script("bin/nvidia-smi", NVIDIA_SMI)
    work.env |= {"PATH": f"{work / 'bin'}:{os.environ['PATH']}", "GPUS": str(work / "gpus")}
    for number, model in enumerate(models):
        work.write(f"gpus/{number}", model)


def amd_host(work, *models):
    """A model of None is a card with no product name. Returns the cards' folders."""
    work.env["KERNLAP_SYSTEM_ROOT"] = str(work / "root")
    folders = [work / f"root/sys/bus/pci/drivers/amdgpu/0000:0{number}:00.0" for number in range(len(models))]
    for number, (folder, model) in enumerate(zip(folders, models, strict=True)):
        files = {
            "device": "0x74b5",
            f"drm/renderD{128 + number}/dev": "",
            "hwmon/hwmon0/freq1_input": "2100000000",
            "hwmon/hwmon0/temp2_input": "55000",
            "hwmon/hwmon0/temp2_crit": "100000",
        }
        for name, text in (files | ({"product_name": model} if model else {})).items():
            work.write(folder / name, f"{text}\n")
        work.write(f"root/dev/dri/renderD{128 + number}", "")
        work.write(f"root/sys/class/kfd/kfd/topology/nodes/{number}/gpu_id", f"{500 + number}\n")
        work.write(
            f"root/sys/class/kfd/kfd/topology/nodes/{number}/properties", f"drm_render_minor {128 + number}\n"
        )
    return folders
