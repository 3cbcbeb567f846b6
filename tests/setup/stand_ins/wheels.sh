#!/bin/sh
# Writes wheels/ with one small wheel in NVIDIA's layout, and pins it in place of the real toolkit.
# Each argument names an extra file for its bin folder.
set -e
wheel=wheels/nvidia_cuda_nvcc-13.4.1-py3-none-any.whl
about=nvidia_cuda_nvcc-13.4.1.dist-info
mkdir -p wheels/nvidia/cu13/bin wheels/nvidia/cu13/lib wheels/nvidia/cu13/nvvm/bin wheels/$about
cp "$(dirname "$0")/nvcc.sh" wheels/nvidia/cu13/bin/nvcc
(cd wheels/nvidia/cu13/bin && touch ../lib/libcudart.so.13 ../nvvm/bin/cicc "$@")
printf 'Metadata-Version: 2.1\nName: nvidia-cuda-nvcc\nVersion: 13.4.1\n' >wheels/$about/METADATA
printf 'Wheel-Version: 1.0\nTag: py3-none-any\n' >wheels/$about/WHEEL
python3 -m zipfile -c $wheel wheels/nvidia wheels/$about
echo "nvidia-cuda-nvcc==13.4.1 --hash=sha256:$(sha256sum <$wheel | cut -d ' ' -f 1)" \
    >common/install/toolkit.txt
