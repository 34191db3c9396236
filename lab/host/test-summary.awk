# Totals Surefire's and Failsafe's XML reports, and names each skipped test with its reason.
# Exits with 1 if a test failed, if none ran, or if one was skipped and the variable ci is "true".

function attribute(name) {
  if (!match($0, " " name "=\"[^\"]*\"")) return ""
  return substr($0, RSTART + length(name) + 3, RLENGTH - length(name) - 4)
}

/^ *<testcase / { total++; test = attribute("classname") " " attribute("name") }
/^ *<(failure|error)[ \/>]/ { failed++; print "Failed: " test }
/^ *<skipped[ \/>]/ {
  skipped++
  reason = attribute("message")
  if (reason == "" && sub(/.*<!\[CDATA\[([A-Za-z0-9.]+: )?/, "")) reason = $0
  print "Skipped: " test ": " reason
}

END {
  refused = skipped && ci == "true"
  if (refused) print "error: under CI=true a skipped test is a failure"
  printf "%d passed, %d failed, %d skipped\n", total - failed - skipped, failed, skipped
  exit (failed || refused || !total)
}
