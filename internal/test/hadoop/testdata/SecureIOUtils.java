package org.apache.hadoop.io;

import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;

/**
 * Stands in for Hadoop's class of this name, for tests only. With Kerberos on, the
 * real one checks a log's owner through libhadoop.so, which Maven's jars lack.
 */
public class SecureIOUtils {
  public static FileInputStream openForRead(File file, String owner, String group) throws IOException {
    return new FileInputStream(file);
  }
}
