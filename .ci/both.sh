# Runs two functions side by side, one on each core. The output of the second comes when both are done.
both() {
  local log failed=0
  log=$(mktemp)
  "$2" >"$log" 2>&1 &
  local second=$!
  "$1" &
  wait $! || failed=1
  wait "$second" || failed=1
  cat "$log"
  rm "$log"
  return "$failed"
}
