// Checks what an LLVM call returns: whether it reports an error, and the list of return
// instructions that cloning gives.
#include "oracles/oracles.h"

bool oracle_outcome(const Prediction *prediction, const char *message, Fault *fault) {
  if (prediction->error && !message && !prediction_lacks(prediction, EXTENT_ALL)) {
    fault_report(fault, "difference", prediction->error->rule, nullptr, "accepts %s",
                 prediction->error->name);
    return FAULT_CLAIM(fault, CLAIM_FAILS);
  }
  if (!message || prediction->error || prediction_lacks(prediction, EXTENT_FAILURE))
    return true;
  char essence[100];
  message_essence(message, essence, sizeof essence);
  fault_report(fault, "difference", "The call must succeed on this input, but reports an error.",
               nullptr, "error: %s", essence);
  fault->report = message;
  return FAULT_CLAIM(fault, CLAIM_SUCCEEDS);
}

bool oracle_returns(const Prediction *prediction, unsigned listed, Fault *fault) {
  return listed == prediction->listed_returns ||
         fault_report(fault, "difference",
                      "CloneFunctionInto lists each return instruction that it clones.", nullptr,
                      "returns not listed");
}
