import java.io.BufferedInputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.zip.ZipEntry;
import java.util.zip.ZipInputStream;

/** Reads an archive from its start, and so goes by the members' own headers alone. */
class Stream {
  /** With a folder after the archive, extracts to it. Without, prints the first member's size. */
  public static void main(String[] args) throws Exception {
    try (var zip = new ZipInputStream(new BufferedInputStream(Files.newInputStream(Path.of(args[0]))))) {
      if (args.length == 1) {
        System.out.print(zip.getNextEntry().getSize());
        return;
      }
      for (ZipEntry entry; (entry = zip.getNextEntry()) != null; ) {
        Path path = Path.of(args[1], entry.getName());
        Files.createDirectories(entry.isDirectory() ? path : path.getParent());
        if (!entry.isDirectory()) {
          Files.copy(zip, path);
        }
      }
    }
  }
}
