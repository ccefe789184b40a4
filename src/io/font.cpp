#include "image.hpp"

#include <string_view>

namespace suri::detail::drawing {

std::array<int, glyph_rows> glyph(char character) {
    // A digit of base 32 for each row, from the space to the tilde, and then the box.
    constexpr std::string_view rows = "0000000 4444404 aa00000 aavavaa 4fke5u4 op248j3 cik8lid 4400000 " //  !"#$%&'
                                      "2488842 8422248 04lel40 044v440 0000c48 000e000 00000cc 11248gg " // ()*+,-./
                                      "ehhhhhe 4c4444e eh1248v u11e11u 26aiv22 vgu11he egguhhe v124444 " // 01234567
                                      "ehhehhe ehhf11e 0cc0cc0 0cc0c48 248g842 00v0v00 8421248 eh12404 " // 89:;<=>?
                                      "ehnlngf ehhvhhh uhhuhhu ehggghe uhhhhhu vgguggv vgguggg ehgjhhf " // @ABCDEFG
                                      "hhhvhhh e44444e 11111he hikokih ggggggv hrllhhh hpljhhh ehhhhhe " // HIJKLMNO
                                      "uhhuggg ehhhlid uhhukih fgge11u v444444 hhhhhhe hhhhaa4 hhhllrh " // PQRSTUVW
                                      "hha4ahh hha4444 v1248gv e88888e gg84211 e22222e 4ah0000 000000v " // XYZ[\]^_
                                      "8400000 00e1fhf gguhhhu 00fgggf 11fhhhf 00ehvgf 698s888 0fhhf1e " // `abcdefg
                                      "gguhhhh 40c444e 20622ic ggikoki c44444e 00qllll 00uhhhh 00ehhhe " // hijklmno
                                      "0uhhugg 0fhhf11 00mpggg 00fge1u 88s8896 00hhhhf 00hhha4 00hllla " // pqrstuvw
                                      "00ha4ah 0hhhf1e 00v248v 344o443 4444444 o44344o 008l200 vhhhhhv";
    auto const code = static_cast<unsigned char>(character);
    auto const digits = rows.substr(std::size_t{8} * (code >= ' ' && code <= '~' ? code - 32U : 95U));
    std::array<int, glyph_rows> bits{};
    for (std::size_t row = 0; row < bits.size(); ++row)
        bits[row] = digits[row] <= '9' ? digits[row] - '0' : digits[row] - 'a' + 10;
    return bits;
}

} // namespace suri::detail::drawing
