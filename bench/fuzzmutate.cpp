// fuzzmutate SECONDS < MODULES: runs LLVM's own IR mutation loop, the baseline of speed.sh.
//
// MODULES is assembly, with a zero byte after each. One step is what llvm-opt-fuzzer does for an
// input, without its passes and with one of its verifier runs: read bitcode, mutate, verify, write,
// and read again. Each step starts from the module as it was given, so the modules do not grow.
#include "llvm/AsmParser/Parser.h"
#include "llvm/FuzzMutate/IRMutator.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/Verifier.h"
#include "llvm/Support/SourceMgr.h"

#include <cstdio>
#include <ctime>
#include <iostream>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

using namespace llvm;

namespace {

constexpr unsigned steps_for_a_module = 10;
constexpr size_t max_bytes = 1 << 20;

// Shared with the child, which FuzzMutate may crash.
struct Tally {
  size_t modules, steps, left_out;
  double cpu_seconds;
};

double cpu_now() {
  return static_cast<double>(clock()) / CLOCKS_PER_SEC;
}

IRMutator make_mutator() {
  std::vector<std::unique_ptr<IRMutationStrategy>> strategies;
  strategies.push_back(std::make_unique<InjectorIRStrategy>());
  strategies.push_back(std::make_unique<InstDeleterIRStrategy>());
  strategies.push_back(std::make_unique<InstModificationIRStrategy>());
  return IRMutator({Type::getInt1Ty, Type::getInt8Ty, Type::getInt16Ty, Type::getInt32Ty,
                    Type::getInt64Ty, Type::getFloatTy, Type::getDoubleTy},
                   std::move(strategies));
}

std::vector<uint8_t> assemble(const std::string &text, uint8_t *buffer) {
  LLVMContext context;
  SMDiagnostic diagnostic;
  auto module = parseAssemblyString(text, diagnostic, context);
  if (!module)
    abort();
  return {buffer, buffer + writeModule(*module, buffer, max_bytes)};
}

// The length of the mutant; 0 if it is invalid, which ends its step early.
size_t mutate(IRMutator &mutator, const std::vector<uint8_t> &bitcode, int seed, uint8_t *buffer) {
  LLVMContext context;
  auto module = parseModule(bitcode.data(), bitcode.size(), context);
  if (!module)
    abort();
  mutator.mutateModule(*module, seed, max_bytes);
  return verifyModule(*module) ? 0 : writeModule(*module, buffer, max_bytes);
}

void run(const std::vector<std::string> &modules, double seconds, Tally &tally) {
  IRMutator mutator = make_mutator();
  std::vector<uint8_t> buffer(max_bytes);
  for (; tally.cpu_seconds < seconds; tally.modules++) {
    alarm(2);
    std::vector<uint8_t> bitcode = assemble(modules[tally.modules % modules.size()], buffer.data());
    double start = cpu_now();
    for (unsigned i = 0; i < steps_for_a_module; i++)
      if (size_t size =
              mutate(mutator, bitcode, static_cast<int>(tally.steps + i), buffer.data())) {
        LLVMContext context;
        parseModule(buffer.data(), size, context);
      }
    tally.cpu_seconds += cpu_now() - start;
    tally.steps += steps_for_a_module;
  }
}

} // namespace

int main(int count, char **arguments) {
  void *shared =
      mmap(nullptr, sizeof(Tally), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (count != 2 || shared == MAP_FAILED)
    return 2;
  auto &tally = *static_cast<Tally *>(shared);
  std::vector<std::string> modules;
  for (std::string text; std::getline(std::cin, text, '\0');)
    modules.push_back(text);
  for (int status = 0;; tally.modules++, tally.left_out++) {
    pid_t child = fork();
    if (!child) {
      run(modules, strtod(arguments[1], nullptr), tally);
      _exit(0);
    }
    if (child < 0 || waitpid(child, &status, 0) < 0)
      return 2;
    if (!status)
      break;
    if (!tally.steps && tally.left_out == modules.size())
      return 2;
  }
  printf("{\"modules\":%zu,\"left_out\":%zu,\"steps\":%zu,\"cpu_seconds\":%f}\n", tally.modules,
         tally.left_out, tally.steps, tally.cpu_seconds);
}
