# What escarp needs from Debian or Ubuntu, and how to get it. The other scripts source this.
# shellcheck shell=bash disable=SC2034

# A C compiler, a Vulkan driver, and the libraries that a window loads on X11 and on Wayland.
DEMO_PACKAGES=(
  gcc libc6-dev libvulkan1 mesa-vulkan-drivers
  libx11-6 libx11-xcb1 libxcursor1 libxi6 libxkbcommon-x11-0 libwayland-client0
)
TEST_PACKAGES=("${DEMO_PACKAGES[@]}" vulkan-validationlayers xvfb xdotool openbox weston gdal-bin openssl)

fail() {
  echo "$0: $*" >&2
  exit 1
}

need_cargo() {
  # A shell that was open before rustup ran doesn't have it on its PATH yet.
  PATH=$PATH:${CARGO_HOME:-$HOME/.cargo}/bin
  command -v cargo >/dev/null || fail "cargo is not on the PATH; install Rust with rustup"
}

# Installs those of the named packages that are missing.
install_packages() {
  if ! command -v apt-get >/dev/null; then
    echo "$0: there is no apt here, so install your system's equivalents of: $*" >&2
    return
  fi
  local package missing=() as_root=()
  for package; do
    [[ $(dpkg-query -W -f '${db:Status-Abbrev}' "$package" 2>/dev/null) == *ii* ]] ||
      missing+=("$package")
  done
  ((${#missing[@]})) || return 0

  if ((EUID != 0)); then
    command -v sudo >/dev/null || fail "as root, run: apt-get install ${missing[*]}"
    as_root=(sudo)
  fi
  echo "Installing ${missing[*]}" >&2
  # One broken source fails the update, though the others may have all that is needed.
  "${as_root[@]}" apt-get update -qq || true
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -qq -y --no-install-recommends "${missing[@]}"
}
