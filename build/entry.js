// The installed app starts here, inside the archive. Its code is loaded by the path of the real files, so every
// path that the code derives from its own is one that a plain Node and a thread can read too.
import '../../app.asar.unpacked/out/main/index.js';
