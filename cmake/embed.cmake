# cmake -DROOT=DIR -DFILES=A;B -DNAME=SYMBOL -P embed.cmake
# Writes SYMBOL.c, which defines an array of SourceFile (targets/unit.h).
set(arrays "")
set(rows "")
foreach(name IN LISTS FILES)
  string(MAKE_C_IDENTIFIER "${name}" array)
  file(READ "${ROOT}/${name}" bytes HEX)
  string(REGEX REPLACE "(..)" "0x\\1," bytes "${bytes}")
  string(APPEND arrays "static const unsigned char ${array}[] = {${bytes}0};\n")
  string(APPEND rows "  {\"${name}\", (const char *)${array}, sizeof ${array} - 1},\n")
endforeach()
file(WRITE "${NAME}.c"
  "#include \"targets/unit.h\"\n${arrays}const SourceFile ${NAME}[] = {\n${rows}  {0}};\n")
