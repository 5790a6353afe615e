// Patches to a small source tree, whose files stand in for two of LLVM's: CloneModule.cpp, which a
// step calls, and HelloWorld.cpp, which is a pass. They pass their work on to files of their own.
#include "targets/cache.h"
#include "targets/find.h"
#include "targets/patch.h"
#include "targets/process.h"

#include <setjmp.h>
#include <string.h>
#include <unistd.h>

#include <cmocka.h>

#define UTILS "lib/Transforms/Utils/"

static const char *const sources[][2] = {
    {"CMakeLists.txt", "set(LLVM_VERSION_MAJOR 22)\n"},
    {"include/llvm/IR/Public.h", ""},
    {"lib/IR/Constants.cpp", ""},
    {"lib/Passes/PassRegistry.def",
     "FUNCTION_PASS(\"dce\", DCEPass())\n"
     "FUNCTION_PASS_WITH_PARAMS(\n    \"helloworld\", \"HelloWorldPass\", [](bool) {}, parse,\n"
     "    \"no-loud;loud;\"\n    \"times=N\")\n"
     "FUNCTION_PASS(\"print<hello>\", HelloWorldPass())\n#undef FUNCTION_PASS\n"},
    {UTILS "CMakeLists.txt", "add_llvm_component_library(LLVMTransformUtils\n  Step.cpp\n  )\n"},
    {UTILS "Inner.def", "#define LIMIT 5\n"},
    {UTILS "Private.h", "#include \"Inner.def\"\n"},
    {UTILS "Unused.cpp", "int unused() { return 1; }\n"}};

// These come with a second commit, so the tree differs from the release in them.
static const char *const committed[][2] = {
    {UTILS "CloneModule.cpp",
     "#include \"llvm/IR/Module.h\"\n#include \"llvm/Transforms/Utils/Cloning.h\"\n"
     "int step(int);\nnamespace llvm {\nusing Copy = std::unique_ptr<Module>;\n"
     "Copy CloneModule(const Module &) { return step(1), nullptr; }\n"
     "Copy CloneModule(const Module &, ValueToValueMapTy &) { return step(1), nullptr; }\n"
     "Copy CloneModule(const Module &, ValueToValueMapTy &,\n"
     "                 function_ref<bool(const GlobalValue *)>) { return step(1), nullptr; }\n}\n"},
    {UTILS "HelloWorld.cpp",
     "#include \"llvm/Transforms/Utils/HelloWorld.h\"\nvoid greet();\nusing namespace llvm;\n"
     "PreservedAnalyses HelloWorldPass::run(Function &, FunctionAnalysisManager &) {\n"
     "  return greet(), PreservedAnalyses::all();\n}\n"},
    {UTILS "Greet.cpp", "volatile int greetings;\nvoid greet() { greetings = 1; }\n"},
    {UTILS "Step.cpp", "#include \"Private.h\"\n"
                       "volatile int seen;\n"
                       "static void note(int n) { seen = n; }\n"
                       "int step(int n) {\n"
                       "  seen = 1;\n"
                       "  seen = 2;\n"
                       "\n"
                       "  if (n > LIMIT)\n"
                       "    note(3);\n"
                       "  return seen;\n"
                       "}\n"
                       "static int at_load = step(seen);\n"}};

static void write_file(const char *name, const char *text) {
  g_autofree char *path = g_build_filename("llvm", name, nullptr),
                  *folder = g_path_get_dirname(path);
  g_mkdir_with_parents(folder, 0777);
  assert_true(g_file_set_contents(path, text, -1, nullptr));
}

static void edit(const char *name, const char *before, const char *after) {
  g_autofree char *path = g_build_filename("llvm", name, nullptr), *old = nullptr;
  assert_true(g_file_get_contents(path, &old, nullptr, nullptr));
  g_autoptr(GString) text = g_string_new(old);
  assert_int_equal(g_string_replace(text, before, after, 1), 1);
  write_file(name, text->str);
}

static void git(const char *arguments) {
  g_autoptr(GPtrArray) command = words_new();
  words_add(command, "git", "-c", "user.name=test", "-c", "user.email=test@example.org", nullptr);
  assert_true(words_add_split(command, arguments, nullptr));
  g_autofree char *output = process_output(command, nullptr);
  assert_non_null(output);
}

static void commit_all() {
  git("add -A");
  git("commit -qm change");
}

static Patch *try_patch(const char *since, GError **error) {
  g_autoptr(Patch) patch = patch_read(".", since, nullptr, error);
  return patch && patch_load(patch, error) ? g_steal_pointer(&patch) : nullptr;
}

static Patch *load(const char *since) {
  g_autoptr(GError) error = nullptr;
  Patch *patch = try_patch(since, &error);
  assert_string_equal(error ? error->message : "", "");
  return patch;
}

static void assert_refused(const char *since, const char *pattern) {
  g_autoptr(GError) error = nullptr;
  assert_null(try_patch(since, &error));
  if (!g_regex_match_simple(pattern, error->message, 0, 0))
    fail_msg("%s", error->message);
  git("reset -q --hard start");
  git("clean -qfd");
}

static void assert_words(const GPtrArray *words, const char *expected) {
  g_autoptr(GString) text = g_string_new(nullptr);
  for (unsigned i = 0; i < words->len; i++)
    g_string_append_printf(text, "%s%s", i ? " " : "", (const char *)words->pdata[i]);
  assert_string_equal(text->str, expected);
}

static void assert_lines(const GArray *lines, const char *expected) {
  g_autoptr(GPtrArray) words = words_new();
  for (unsigned i = 0; i < lines->len; i++)
    g_ptr_array_add(words, g_strdup_printf("%u", g_array_index(lines, unsigned, i)));
  assert_words(words, expected);
}

static void assert_coverage(const Patch *patch, bool all_hit, const char *expected_code,
                            const char *expected_unreached) {
  size_t count = patch->subject->edge_count;
  g_autofree uint8_t *hit = memset(g_malloc(count), all_hit, count);
  g_autoptr(GArray) code = g_array_new(false, false, sizeof(unsigned));
  g_autoptr(GArray) unreached = g_array_new(false, false, sizeof(unsigned));
  patch_coverage(patch, patch->files->pdata[0], hit, code, unreached);
  assert_lines(code, expected_code);
  assert_lines(unreached, expected_unreached);
}

static const PatchFile *file_at(const Patch *patch, unsigned index) {
  return patch->files->pdata[index];
}

static void maps_changed_lines_to_edges(void **) {
  edit(UTILS "Step.cpp", "  seen = 2;\n", "");
  edit(UTILS "Step.cpp", "note(3);", "note(4);\n  // A comment.");
  edit(UTILS "Step.cpp", "static int at_load", "int idle() { return seen; }\nstatic int at_load");
  write_file("test/new.ll", "");
  write_file("../clang/lib/Sema.cpp", "");
  g_autoptr(Patch) patch = load(nullptr);
  assert_words(patch->ignored, "clang/lib/Sema.cpp llvm/test/new.ll");
  assert_int_equal(patch->files->len, 1);
  assert_true(file_at(patch, 0)->linked);
  assert_false(patch->subject->passes);
  assert_lines(file_at(patch, 0)->lines, "5 7 8 9 12");
  // step(0) has run at load. Line 8 is an inlined call, and nothing calls line 12.
  assert_coverage(patch, false, "5 7 8 12", "8 12");
  assert_coverage(patch, true, "5 7 8 12", "12");
  for (int nearness = NEAR_NOTHING; nearness <= NEAR_CHANGED_LINE; nearness += NEAR_CHANGED_LINE)
    assert_non_null(memchr(patch->nearness, nearness, patch->subject->edge_count));
  assert_ptr_not_equal(patch->subject->adapter, patch->baseline->adapter);
  assert_ptr_not_equal(patch->subject->edges, patch->baseline->edges);
  assert_string_not_equal(patch->subject->build, patch->baseline->build);

  const Target *const sides[] = {patch->subject, patch->baseline};
  for (size_t i = 0; i < G_N_ELEMENTS(sides); i++) {
    g_autoptr(Target) named = target_find(sides[i]->name, nullptr);
    assert_true(named && target_load(named, nullptr));
    assert_string_equal(named->adapter_path, sides[i]->adapter_path);
  }
}

static void a_change_without_code_is_near_its_function(void **) {
  edit(UTILS "Greet.cpp", "{ greetings = 1; }",
       "{\n  greetings = 1;\n\n\n\n\n\n\n  if (true)\n    greetings = 2;\n\n\n\n\n\n\n}");
  commit_all();
  edit(UTILS "Greet.cpp", "(true)", "(false)");
  g_autoptr(Patch) inside = load(nullptr);
  assert_non_null(memchr(inside->nearness, NEAR_CHANGED_LINE, inside->subject->edge_count));
  commit_all();
  edit(UTILS "Greet.cpp", "int greetings;", "int greetings = 3;");
  g_autoptr(Patch) outside = load(nullptr);
  assert_non_null(memchr(outside->nearness, NEAR_CHANGED_FUNCTION, outside->subject->edge_count));
  assert_null(memchr(outside->nearness, NEAR_CHANGED_LINE, outside->subject->edge_count));
}

static void finds_the_pass_that_reaches_a_change(void **) {
  write_file(UTILS "New.cpp", "int volume() { return 2; }\n");
  edit(UTILS "CMakeLists.txt", "  Step.cpp", "  New.cpp\n  Step.cpp");
  edit(UTILS "Greet.cpp", "greetings = 1;", "int volume(); greetings = volume();");
  edit(UTILS "Unused.cpp", "1", "2");
  write_file("lib/Target/X86/X86Backend.cpp", "#include \"X86Generated.inc\"\n");
  commit_all();
  edit(UTILS "HelloWorld.cpp", "return greet(),", "return greet(), greet(),");
  g_autoptr(Patch) patch = load("start");
  assert_true(patch->subject->passes && patch->baseline->passes);
  assert_words(patch->pipelines, "function(helloworld) function(helloworld<loud>)");
  g_autoptr(GPtrArray) untested = g_ptr_array_new();
  for (unsigned i = 0; i < patch->files->len; i++)
    if (!file_at(patch, i)->linked)
      g_ptr_array_add(untested, file_at(patch, i)->name);
  assert_int_equal(patch->files->len, 5);
  assert_words(untested, "lib/Target/X86/X86Backend.cpp " UTILS "Unused.cpp");
}

static void compiles_the_includers_of_a_private_header(void **) {
  write_file(UTILS "Unused.cpp", "#include \"Private.h\"\nstatic_assert(LIMIT == 5);\n");
  commit_all();
  git("tag llvmorg-22"); // so only the header brings Unused.cpp in
  edit(UTILS "Inner.def", "5", "6");
  assert_refused(nullptr, "Unused.cpp does not compile");
}

static void refuses_what_it_cannot_honour(void **) {
  write_file("include/llvm/IR/Public.h", "int more;\n");
  assert_refused(nullptr, "^llvm/include/llvm/IR/Public.h .*--baseline");
  write_file("include/llvm/IR/Public.h", "int more;\n");
  commit_all();
  assert_refused(nullptr, "^llvm/include/llvm/IR/Public.h .*--baseline");
  write_file("include/llvm/IR/Intrinsics.td", "");
  assert_refused(nullptr, "Intrinsics.td .*generated");
  edit(UTILS "CMakeLists.txt", "add_", "add_definitions(-DFAST)\nadd_");
  assert_refused(nullptr, "CMakeLists.txt .*how LLVM is compiled");
  write_file(UTILS "Unused.cpp", "#error\n");
  assert_refused(nullptr, "Unused.cpp does not compile");
  assert_int_equal(unlink("llvm/" UTILS "CloneModule.cpp"), 0);
  assert_refused(nullptr, "CloneModule.cpp no longer defines");
  assert_refused("--output=x", "has no commit '--output=x'");
}

static void works_without_clang(void **state) {
  static const char *const programs[] = {"git", "c++", "as", "ld"};
  for (size_t i = 0; i < G_N_ELEMENTS(programs); i++) {
    g_autofree char *program = g_find_program_in_path(programs[i]);
    assert_int_equal(symlink(program, programs[i]), 0);
  }
  g_setenv("PATH", *state, true);
  g_unsetenv("CXX");
  edit(UTILS "Step.cpp", "note(3)", "note(4)");
  g_autoptr(Patch) patch = load(nullptr);
  assert_true(file_at(patch, 0)->linked);
  assert_null(patch->nearness);
}

static int make_tree(void **state) {
  *state = g_dir_make_tmp("irshake-patch-XXXXXX", nullptr);
  assert_int_equal(chdir(*state), 0);
  g_setenv("GIT_CONFIG_GLOBAL", "/dev/null", true);
  git("init -q");
  for (size_t i = 0; i < G_N_ELEMENTS(sources); i++)
    write_file(sources[i][0], sources[i][1]);
  commit_all();
  for (size_t i = 0; i < G_N_ELEMENTS(committed); i++)
    write_file(committed[i][0], committed[i][1]);
  commit_all();
  git("tag start");
  return 0;
}

static int remove_folder(void **state) {
  g_autofree char *folder = *state;
  remove_tree(folder);
  return chdir("/");
}

#define TREE_TEST(test) cmocka_unit_test_setup_teardown(test, make_tree, remove_folder)

int main() {
  const struct CMUnitTest tests[] = {TREE_TEST(maps_changed_lines_to_edges),
                                     TREE_TEST(a_change_without_code_is_near_its_function),
                                     TREE_TEST(finds_the_pass_that_reaches_a_change),
                                     TREE_TEST(compiles_the_includers_of_a_private_header),
                                     TREE_TEST(refuses_what_it_cannot_honour),
                                     TREE_TEST(works_without_clang)}; // last, since it changes PATH
  return cmocka_run_group_tests(tests, nullptr, nullptr);
}
