#!/usr/bin/env bash
# Readies a Linux machine to train on its GPU. It lists what it will change, and asks first. See docs/install.md.
set -euo pipefail

usage() {
  cat <<'TEXT'
Usage: ready-gpu.sh [OPTION...] [-- DOCTOR_OPTION...]

  --package FILE   a whetstone-VERSION.tgz to install (default: the checkout that this script is in)
  --prefix DIR     where Node, the package and the whetstone command go (default: ~/.local/share/whetstone)
  --gpu MAKER      nvidia, amd or intel (default: what is found)
  --dry-run        only list the changes
  --yes            do not ask
TEXT
}

fail() { printf 'error: %s\n' "$1" >&2; exit 2; }
has() { command -v "$1" >/dev/null; }

package='' prefix="${XDG_DATA_HOME:-$HOME/.local/share}/whetstone" gpu='' mode=ask
while (($#)); do
  case $1 in
    --package | --prefix | --gpu)
      [[ -n ${2:-} ]] || fail "$1 needs a value."
      printf -v "${1#--}" %s "$2"
      shift ;;
    --dry-run) mode=dry ;;
    --yes) [[ $mode == dry ]] || mode=yes ;;
    --help | -h) usage; exit ;;
    --) shift; break ;;
    *) fail "There is no option $1. --help lists them." ;;
  esac
  shift
done

[[ $(uname -s) == Linux ]] || fail 'This is for Linux. Elsewhere the graphics driver is all that WebGPU needs.'
case $(uname -m) in
  x86_64) arch=x64 ;;
  aarch64) arch=arm64 ;;
  *) fail "Whetstone runs on x64 and Arm64, and this is $(uname -m)." ;;
esac
prefix=$(realpath -m -- "$prefix")
checkout=$(realpath -m -- "$(dirname -- "$0")/..")
if [[ -n $package ]]; then
  [[ -f $package ]] || fail "There is no file $package. Make it with npm pack."
  package=$(realpath -- "$package")
elif [[ ! -f $checkout/scripts/whetstone.js ]]; then
  fail 'This script is not in a checkout of Whetstone. Give it the package with --package FILE.'
fi

# A display controller's PCI class begins with 03. A container may have NVIDIA's tools and no PCI listing.
find_gpu() {
  local device makers=''
  for device in /sys/bus/pci/devices/*; do
    if [[ -r $device/class && $(<"$device/class") == 0x03* ]]; then makers+=$(<"$device/vendor"); fi
  done
  if has nvidia-smi || [[ $makers == *0x10de* ]]; then echo nvidia
  elif [[ $makers == *0x1002* ]]; then echo amd
  elif [[ $makers == *0x8086* ]]; then echo intel
  fi
}

first_file() { find "${@:2}" -maxdepth 6 -name "$1" ! -path '*/i386-*' -print -quit 2>/dev/null || true; }

# The driver belongs to the kernel and may need a restart, so it is checked and never installed.
variables=() manifest=''
check_nvidia() {
  nvidia-smi >/dev/null 2>&1 ||
    fail "NVIDIA's driver is not working: nvidia-smi fails. Install it from your distribution, restart, and run this again."
  local library found
  library=$(first_file libGLX_nvidia.so.0 /usr/lib /usr/lib64 /usr/local /opt)
  [[ -n $library ]] || fail "NVIDIA's driver has no Vulkan library (libGLX_nvidia.so.0) here. Start a container with NVIDIA_DRIVER_CAPABILITIES=all. On Ubuntu itself, install the libnvidia-gl package of the driver's version."
  [[ -z $(first_file 'nvidia_icd*.json' /etc/vulkan/icd.d /usr/share/vulkan/icd.d) ]] || return 0
  # Cloud images often keep the driver where the loaders do not look, or leave its manifest out.
  found=$(first_file 'nvidia_icd*.json' /usr/local /opt)
  if [[ -z $found ]]; then
    found=$prefix/nvidia_icd.json
    manifest="{\"file_format_version\": \"1.0.0\", \"ICD\": {\"library_path\": \"$library\", \"api_version\": \"1.3.0\"}}"
  fi
  variables+=("VK_DRIVER_FILES=$found" "VK_ICD_FILENAMES=$found")
  found=$(first_file 10_nvidia.json /usr/local /opt)
  [[ -z $found ]] || variables+=("__EGL_VENDOR_LIBRARY_FILENAMES=$found")
}

[[ -n $gpu ]] || gpu=$(find_gpu)
case $gpu in
  nvidia)
    check_nvidia
    debs=(libvulkan1 libegl1 libgl1 libgles2 libopengl0 libxext6)
    rpms=(vulkan-loader libglvnd-egl libglvnd-glx libglvnd-gles libglvnd-opengl libXext) ;;
  amd | intel)
    debs=(libvulkan1 mesa-vulkan-drivers)
    rpms=(vulkan-loader mesa-vulkan-drivers) ;;
  '') fail 'No graphics card was found. If there is one, name its maker with --gpu.' ;;
  *) fail "--gpu is nvidia, amd or intel, not $gpu." ;;
esac

PATH=$prefix/node/bin:$PATH
needs_node=true
if has node && has npm && [[ $(node --version) =~ ^v([0-9]+)\.([0-9]+) ]]; then
  ((BASH_REMATCH[1] * 1000 + BASH_REMATCH[2] < 20019)) || needs_node=false
fi
if $needs_node && ! has curl; then debs+=(curl ca-certificates); rpms+=(curl ca-certificates); fi

missing=()
if has apt-get; then
  for name in "${debs[@]}"; do
    [[ $(dpkg-query -W -f '${Status}' "$name" 2>/dev/null) == *'ok installed'* ]] || missing+=("$name")
  done
elif has dnf; then
  for name in "${rpms[@]}"; do rpm -q "$name" >/dev/null || missing+=("$name"); done
else
  echo "There is neither apt-get nor dnf here, so see for yourself that these or their like are installed: ${debs[*]}"
fi
as_root=(env DEBIAN_FRONTEND=noninteractive)
if ((${#missing[@]})) && [[ $(id -u) != 0 ]]; then
  has sudo || [[ $mode == dry ]] || fail "Installing ${missing[*]} needs root, and there is no sudo. Have them installed, and run this again."
  as_root=(sudo "${as_root[@]}")
fi

releases=${NODEJS_ORG_MIRROR:-https://nodejs.org/dist}/latest-v22.x
launcher=$prefix/bin/whetstone
echo "For a graphics card by $gpu, this will:"
((${#missing[@]} == 0)) || echo "- install these system packages, as root: ${missing[*]}"
! $needs_node || echo "- download Node from $releases into $prefix/node"
[[ -z $manifest ]] || echo "- write $prefix/nvidia_icd.json, which tells Vulkan where the driver is"
if [[ -n $package ]]; then echo "- install $package into $prefix/package"
else echo "- install the packages of $checkout and build it, if that has not been done"
fi
echo "- write the command $launcher${variables[*]:+, which sets ${variables[*]}}"
echo "- run whetstone doctor${*:+ $*}"
[[ $mode != dry ]] || exit 0
if [[ $mode == ask ]]; then
  [[ -t 0 ]] || fail 'Nothing was changed, because there is no terminal to ask on. Add --yes.'
  read -r -p 'Go on? [y/N] ' answer
  [[ $answer == [yY]* ]] || exit 1
fi

mkdir -p "$prefix/bin"
scratch=$(mktemp -d "$prefix/partial.XXXXXX")
trap 'rm -rf -- "$scratch"' EXIT

if ((${#missing[@]})) && has apt-get; then
  "${as_root[@]}" apt-get update
  "${as_root[@]}" apt-get install -y --no-install-recommends "${missing[@]}"
elif ((${#missing[@]})); then
  "${as_root[@]}" dnf install -y "${missing[@]}"
fi

if $needs_node; then
  line=$(curl -fsSL "$releases/SHASUMS256.txt" | grep -E "^[0-9a-f]{64}  node-v[0-9.]+-linux-$arch\.tar\.gz$") ||
    fail "Node's releases could not be read from $releases. Install Node 20.19 or later, and run this again."
  curl -fsSL -o "$scratch/node.tgz" "$releases/${line##* }"
  [[ $(sha256sum <"$scratch/node.tgz") == "${line%% *}"* ]] || fail 'The download of Node is damaged. Run this again.'
  mkdir "$scratch/node"
  tar -xzf "$scratch/node.tgz" -C "$scratch/node" --strip-components 1 --no-same-owner
  # Only a folder that holds a Node is replaced.
  [[ ! -f $prefix/node/bin/node ]] || mv -T "$prefix/node" "$scratch/old"
  mv -T "$scratch/node" "$prefix/node"
  hash -r
fi

[[ -z $manifest ]] || echo "$manifest" >"$prefix/nvidia_icd.json"

entry=$checkout/scripts/whetstone.js
if [[ -n $package ]]; then
  mkdir -p "$prefix/package"
  npm install --prefix "$prefix/package" --ignore-scripts --no-audit --no-fund "$package"
  entry=$prefix/package/node_modules/whetstone/bin/whetstone.js
fi

{
  echo '#!/usr/bin/env bash'
  for variable in "${variables[@]}"; do printf 'export %s=%q\n' "${variable%%=*}" "${variable#*=}"; done
  printf 'export PATH=%q:"%s"\n' "$prefix/node/bin" "\$PATH"
  printf 'exec %q %q "$@"\n' "$(command -v node)" "$entry"
} >"$scratch/whetstone"
chmod +x "$scratch/whetstone"
mv -T "$scratch/whetstone" "$launcher"

"$launcher" doctor "$@" | tee "$scratch/report"
if ! grep -qE '^auto +takes webgpu|"choice":\{"kind":"webgpu"' "$scratch/report"; then
  echo 'Whetstone is installed, but would train on the CPU. The report says why.' >&2
  [[ $gpu == nvidia ]] || echo 'You must be able to open /dev/dri/renderD*, which usually takes the group render.' >&2
  exit 1
fi
printf 'Ready. To have the command: export PATH=%q:"%s"\n' "$prefix/bin" "\$PATH" >&2
