"""A real Spark cluster on this machine, for the benchmark and the tests."""

import os
import sys
import tempfile
from contextlib import contextmanager
from unittest.mock import patch


@contextmanager
def local_cluster(executors=2, megabytes=1024):
    """Separate executor processes of one core each, on loopback. No process outlives the block."""
    import pyspark
    from pyspark.sql import SparkSession

    with tempfile.TemporaryDirectory() as folder:
        # Workers keep their files under Spark's home, so give them a home of their own.
        for part in ("bin", "jars", "python"):
            os.symlink(os.path.join(pyspark.__path__[0], part), os.path.join(folder, part))
        environment = {
            "SPARK_HOME": folder,
            "SPARK_LOCAL_IP": "127.0.0.1",
            "SPARK_LOCAL_HOSTNAME": "127.0.0.1",
            "SPARK_SCALA_VERSION": "2.13",
            "PYSPARK_PYTHON": sys.executable,
        }
        settings = {
            "spark.master": f"local-cluster[{executors},1,{megabytes}]",
            "spark.executor.memory": f"{megabytes}m",
            "spark.driver.host": "127.0.0.1",
            "spark.driver.bindAddress": "127.0.0.1",
            "spark.ui.enabled": "false",
            "spark.ui.showConsoleProgress": "false",
            "spark.master.rest.enabled": "false",
            "spark.sql.shuffle.partitions": executors,
            "spark.sql.warehouse.dir": os.path.join(folder, "warehouse"),
        }
        with patch.dict(os.environ, environment):
            spark = SparkSession.builder.config(map=settings).getOrCreate()
            jvm = spark.sparkContext._gateway.proc
            try:
                yield spark
            finally:
                spark.stop()
                jvm.stdin.close()
                jvm.wait(60)
