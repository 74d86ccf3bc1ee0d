import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;

/** Streams the current folder into the ZIP args[0], with names in the encoding args[1]. */
class Write {
  public static void main(String[] args) throws Exception {
    try (var out = new ZipOutputStream(Files.newOutputStream(Path.of(args[0])), Charset.forName(args[1]))) {
      for (Path file : Files.walk(Path.of("")).filter(Files::isRegularFile).toList()) {
        out.putNextEntry(new ZipEntry(file.toString()));
        Files.copy(file, out);
      }
    }
  }
}
