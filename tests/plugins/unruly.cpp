// Passes that leave the IR alone, and instead take their time, start threads or try out malloc.
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Plugins/PassPlugin.h"
#include "llvm/Support/Parallel.h"

#include <array>
#include <csignal>
#include <ctime>
#include <malloc.h>
#include <sys/wait.h>
#include <thread>
#include <unistd.h>

using namespace llvm;

namespace {

void require(bool holds) {
  if (!holds)
    abort();
}

void make_strings() {
  std::vector<std::string> strings;
  for (unsigned i = 0; i < 2000; i++)
    // NOLINTNEXTLINE(performance-inefficient-vector-operation): the allocations are the point
    strings.emplace_back(20 + (i % 90), 'x');
}

void on_four_threads(void (*work)()) {
  std::array<std::thread, 4> threads;
  for (std::thread &thread : threads)
    thread = std::thread(work);
  for (std::thread &thread : threads)
    thread.join();
}

void use_tls() {
  thread_local std::string text(100, 'x');
  text += "y";
  make_strings();
}

void fork_beside_thread() {
  std::thread busy(make_strings);
  pid_t child = fork();
  if (!child) {
    make_strings();
    abort(); // which is no crash of the pass
  }
  int status = 0;
  require(TEMP_FAILURE_RETRY(waitpid(child, &status, 0)) == child && WTERMSIG(status) == SIGABRT);
  busy.join();
}

void fill_and_free(void *block, size_t size, size_t alignment) {
  require(block && reinterpret_cast<uintptr_t>(block) % alignment == 0);
  require(malloc_usable_size(block) >= size);
  memset(block, 1, malloc_usable_size(block));
  errno = EDOM;
  free(block);
  require(errno == EDOM);
}

void *from_start_up = malloc(40);

// NOLINTBEGIN(clang-analyzer-*,bugprone-suspicious-realloc-usage): the corner cases are the point
void try_malloc() {
  volatile size_t too_much = SIZE_MAX / 2;
  const size_t page = getpagesize();
  fill_and_free(malloc(0), 0, 16);
  fill_and_free(malloc(21), 21, 16);
  fill_and_free(malloc(40 << 20), 40 << 20, 16);
  fill_and_free(memalign(256, 5), 5, 256);
  fill_and_free(aligned_alloc(64, 128), 128, 64);
  fill_and_free(valloc(5), 5, page);
  fill_and_free(pvalloc(5), page, page);
  require(malloc_usable_size(from_start_up) >= 40 && malloc_usable_size(nullptr) == 0);
  require(!malloc(too_much) && errno == ENOMEM && !calloc(too_much, 4));
  require(!operator new(too_much, std::nothrow));
  void *block = strdup("kept");
  require(posix_memalign(&block, 24, 8) == EINVAL &&
          posix_memalign(&block, 64, too_much) == ENOMEM);
  require(!realloc(block, too_much) && strcmp(static_cast<char *>(block), "kept") == 0);
  require(!realloc(block, 0));
}

void leak() {
  require(new std::string(100, 'x'));
}
// NOLINTEND(clang-analyzer-*,bugprone-suspicious-realloc-usage)

void renew_cache() {
  static std::unique_ptr<std::string> cache;
  cache = std::make_unique<std::string>(100, 'x');
}

// Until the process has had a second, so the later runs of the case are quick.
void compute() {
  while (clock() < CLOCKS_PER_SEC)
    continue;
}

// Once it is mended, it is only slow.
void sleep_for_ever() {
  do
    usleep(500000);
  while (!getenv("UNRULY_MENDED"));
}

void sleep_deafly() {
  sigset_t all;
  sigfillset(&all);
  pthread_sigmask(SIG_BLOCK, &all, nullptr);
  on_four_threads(sleep_for_ever);
}

using Deed = void (*)();

Deed find_deed(StringRef name) {
  static const std::pair<StringRef, Deed> deeds[] = {
      {"threads", [] { on_four_threads(use_tls); }},
      {"pool", [] { parallelFor(0, 20, [](size_t) { make_strings(); }); }},
      {"fork", fork_beside_thread},
      {"malloc", try_malloc},
      {"cache", renew_cache},
      {"compute", compute},
      {"nap", [] { usleep(300000); }},
      {"thread-crash", [] { on_four_threads([] { raise(SIGSEGV); }); }},
      {"thread-leak", [] { on_four_threads(leak); }},
      {"sleep", sleep_for_ever},
      {"sleep-deafly", sleep_deafly}};
  for (const auto &[known, deed] : deeds)
    if (known == name)
      return deed;
  return nullptr;
}

} // namespace

struct Unruly : PassInfoMixin<Unruly> {
  Deed deed;
  PreservedAnalyses run(Module & /*module*/, ModuleAnalysisManager & /*analyses*/) const {
    deed();
    return PreservedAnalyses::all();
  }
};

// NOLINTNEXTLINE(readability-identifier-naming): LLVM's name
extern "C" PassPluginLibraryInfo llvmGetPassPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "unruly", "1", [](PassBuilder &builder) {
            builder.registerPipelineParsingCallback(
                [](StringRef name, ModulePassManager &passes, auto /*elements*/) {
                  Deed deed = find_deed(name);
                  if (deed)
                    passes.addPass(Unruly{{}, deed});
                  return deed != nullptr;
                });
          }};
}
