// Apart from digest.cc, so that only the programs that need it take this part of OpenSSL.
#include <openssl/evp.h>

#include "base/digest.h"
#include "base/text.h"

namespace base {

std::string base64(std::string_view bytes) {
  std::string text((bytes.size() / 3 + 1) * 4 + 1, '\0');
  text.resize(EVP_EncodeBlock(reinterpret_cast<unsigned char*>(text.data()),
                              reinterpret_cast<const unsigned char*>(bytes.data()),
                              static_cast<int>(bytes.size())));
  return text;
}

std::string Digest::base64() const {
  return base::base64({reinterpret_cast<const char*>(bytes.data()), bytes.size()});
}

}  // namespace base
