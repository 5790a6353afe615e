# embed(TARGET SYMBOL FILE...) adds to the target an array of SourceFile (targets/unit.h) that holds
# the files. The compiler tracks them as it does headers.
function(embed target symbol)
  set(arrays "")
  set(rows "")
  foreach(name IN LISTS ARGN)
    string(MAKE_C_IDENTIFIER "${name}" array)
    string(APPEND arrays "static const unsigned char ${array}[] = {\n#embed <${name}> suffix(,)\n0};\n")
    string(APPEND rows "  {\"${name}\", (const char *)${array}, sizeof ${array} - 1},\n")
  endforeach()
  file(CONFIGURE OUTPUT ${symbol}.c @ONLY CONTENT
    "#include \"targets/unit.h\"\n@arrays@const SourceFile @symbol@[] = {\n@rows@  {}};\n")
  target_sources(${target} PRIVATE ${PROJECT_BINARY_DIR}/${symbol}.c)
  set_source_files_properties(${PROJECT_BINARY_DIR}/${symbol}.c PROPERTIES
    COMPILE_OPTIONS --embed-dir=${PROJECT_SOURCE_DIR})
endfunction()
