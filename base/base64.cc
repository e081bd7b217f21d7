// Apart from digest.cc, so that only the programs that need it take this part of OpenSSL.
#include <openssl/evp.h>

#include "base/digest.h"

namespace base {

std::string Digest::base64() const {
  std::array<unsigned char, 45> text{};
  return {text.begin(),
          text.begin() + EVP_EncodeBlock(text.data(), bytes.data(), static_cast<int>(bytes.size()))};
}

}  // namespace base
