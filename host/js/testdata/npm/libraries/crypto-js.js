import CryptoJS from "crypto-js";

export default {
  hashes: () => [CryptoJS.MD5("é"), CryptoJS.SHA256("é"), CryptoJS.SHA3("é"), CryptoJS.HmacSHA512("text", "key")].map(String),
  salted: () => CryptoJS.AES.decrypt(CryptoJS.AES.encrypt("hidden", "phrase").toString(), "phrase").toString(CryptoJS.enc.Utf8),
};
