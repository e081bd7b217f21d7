find_path(BOOST_INCLUDE_DIR boost/multiprecision/cpp_int.hpp REQUIRED)

tenon_layer(starlark
  SOURCES
    big_int.cc
    builtin.cc
    call.cc
    compare.cc
    compiler.cc
    compiler_expressions.cc
    dicts.cc
    emitter.cc
    error.cc
    expression_parser.cc
    heap.cc
    indexing.cc
    interpolation.cc
    interpreter.cc
    iterator.cc
    json_functions.cc
    json_reader.cc
    lists.cc
    machine.cc
    machine_calls.cc
    machine_modules.cc
    number.cc
    objects.cc
    operations.cc
    parser.cc
    repr.cc
    resolver.cc
    scanner.cc
    search.cc
    sequence_functions.cc
    sets.cc
    string_search_methods.cc
    string_text_methods.cc
    table.cc
    unicode.cc
    universe.cc
    value.cc
    value_functions.cc
  USES base)
target_include_directories(tenon_starlark SYSTEM PRIVATE ${BOOST_INCLUDE_DIR})
