# Exports CONFORMANCE_NODE, a Node of version 24 or later, which the MCP conformance suite needs.
# An older running Node is left as it is, and Node 24 comes from conda-forge into the user's cache.
is_node24() { "$1" -e 'process.exit(parseInt(process.versions.node) >= 24 ? 0 : 1)' 2>/dev/null; }
node24_dir="${XDG_CACHE_HOME:-${HOME:-/tmp}/.cache}/deskhand/node24"

if is_node24 "${CONFORMANCE_NODE:-}"; then
  export CONFORMANCE_NODE
elif is_node24 node; then
  CONFORMANCE_NODE=$(node -p process.execPath)
  export CONFORMANCE_NODE
elif is_node24 "$node24_dir/bin/node"; then
  export CONFORMANCE_NODE="$node24_dir/bin/node"
elif command -v micromamba >/dev/null; then
  rm -rf "$node24_dir"
  micromamba create --yes --quiet --prefix "$node24_dir" --override-channels --channel conda-forge nodejs=24 || return
  export CONFORMANCE_NODE="$node24_dir/bin/node"
else
  unset CONFORMANCE_NODE
  echo "The MCP conformance tests will be skipped. Install Node 24 or micromamba to run them." >&2
fi
