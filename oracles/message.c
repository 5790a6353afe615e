// Reduces one of LLVM's messages to what is the same on every input.
#include "oracles/oracles.h"

void message_essence(const char *message, char *essence, size_t size) {
  size_t length = 0;
  for (const char *at = message; *at && *at != '\n' && length + 1 < size; at++) {
    // The name in 'name' may hold quotes itself, so the last one that ends a word closes it.
    bool opens_name = *at == '\'' && (at == message || at[-1] == ' ');
    const char *close = opens_name ? strstr(at + 1, "':") : nullptr;
    if (opens_name && !close)
      close = strchr(at + 1, '\'');
    if (close && (close[1] == ':' || !g_ascii_isalpha(at[1]) || close - at < 4 || at != message))
      at = close;
    else if (*at == '@' || *at == '%' || g_str_has_prefix(at, "(Producer") ||
             g_str_has_prefix(at, "Should be:"))
      break;
    else if (g_str_has_prefix(at, ".compiler.used")) // the two lists share all their code
      at += strlen(".compiler") - 1;
    else if (g_ascii_isalpha(*at) || *at == '_' || (*at == '.' && g_ascii_isalpha(at[1])))
      essence[length++] = g_ascii_tolower(*at);
    else if (length && essence[length - 1] != ' ')
      essence[length++] = ' ';
  }
  while (length && essence[length - 1] == ' ')
    length--;
  essence[length] = '\0';
}
