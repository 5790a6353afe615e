# cmake --install, and a Debian package from cpack.
include(GNUInstallDirs)
set(data ${CMAKE_INSTALL_DATADIR}/irshake)

# `replay --bundled` looks relative to the executable, so an installation can be moved.
file(RELATIVE_PATH installed_corpus
  ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_DATADIR}/irshake/corpus)
target_compile_definitions(irshake PRIVATE IRSHAKE_INSTALLED_CORPUS="${installed_corpus}")
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/share/irshake)
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/corpus ${PROJECT_BINARY_DIR}/share/irshake/corpus SYMBOLIC)

add_custom_command(OUTPUT irshake.1
  COMMAND ${PROJECT_SOURCE_DIR}/scripts/make-manual $<TARGET_FILE:irshake> irshake.1
  DEPENDS irshake scripts/make-manual
  VERBATIM)
add_custom_target(manual ALL DEPENDS irshake.1)

install(TARGETS irshake EXPORT irshakeTargets)
install(EXPORT irshakeTargets NAMESPACE irshake:: DESTINATION ${CMAKE_INSTALL_DATADIR}/cmake/irshake)
install(FILES cmake/irshakeConfig.cmake DESTINATION ${CMAKE_INSTALL_DATADIR}/cmake/irshake)
install(DIRECTORY corpus DESTINATION ${data})
install(DIRECTORY examples DESTINATION ${data})
install(PROGRAMS scripts/slurm-campaign DESTINATION ${data})
install(FILES ${PROJECT_BINARY_DIR}/irshake.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES scripts/completion.bash
  DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions RENAME irshake)
file(GLOB documents CONFIGURE_DEPENDS LICENSE *.md)
install(FILES ${documents} TYPE DOC)
install(DIRECTORY docs TYPE DOC)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The irshake project")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Differential fuzzer for LLVM's IR core")
set(CPACK_PACKAGE_DESCRIPTION
  "Runs sequences of link, clone and replace calls on LLVM and on a reference model.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# An LLVM from elsewhere will do, but its adapter is always compiled on the spot. The SQL needs a
# newer SQLite than the symbols show.
set(CPACK_DEBIAN_PACKAGE_DEPENDS
  "g++ | c++-compiler, zlib1g-dev, libzstd-dev, libsqlite3-0 (>= 3.37)")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "llvm-22-dev | llvm-dev")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "clang, afl++")
include(CPack)
