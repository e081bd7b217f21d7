# The tests that take long and seldom break, which scripts/test leaves to scripts/test-full.
# Each builds a large real project, makes a runtime that no other test needs, or starts an executor.

slow_test_patterns=(
  '/Examples\.(GoogleTest|Libuv|Zstd)'
  '/Lua\.'
  '/OwnBuild\.'
  '/Sqlite\.'
  '(^|/)CxxTarget\.'
  '^WindowsOnArm\.'
  '^Bounce\.'
  '^CrossExamples\.(Lua|Modules|Zlib)'
  '^ForeignFolder\.CompilesAndLinksRunOnAnExecutor'
  '^ModulesWithNewTools\.'
  '^Pinned\.RunsOnAnExecutor'
  '^Service\.'
)

# As one regular expression for CTest.
slow_tests=$(IFS='|' && printf '%s' "${slow_test_patterns[*]}")
