package io.dredge.hive;

import java.net.InetAddress;
import java.net.InetSocketAddress;
import org.apache.hadoop.hive.conf.HiveConf;
import org.apache.hadoop.hive.metastore.HiveMetaStore;
import org.apache.hadoop.hive.metastore.IHMSHandler;
import org.apache.hadoop.hive.metastore.RetryingHMSHandler;
import org.apache.hadoop.hive.metastore.TSetIpAddressProcessor;
import org.apache.hadoop.hive.metastore.txn.TxnDbUtil;
import org.apache.thrift.server.TThreadPoolServer;
import org.apache.thrift.transport.TServerSocket;

/**
 * Hive's Metastore on Derby in memory, at the port that is its argument. Hive's own launcher would listen on every
 * interface. The warehouse is the folder {@code warehouse}.
 */
public final class MetastoreServer {
    private MetastoreServer() {}

    public static void main(String[] args) throws Exception {
        System.setProperty("javax.jdo.option.ConnectionURL", "jdbc:derby:memory:metastore;create=true");
        System.setProperty("datanucleus.connectionPoolingType", "DBCP");
        System.setProperty("datanucleus.schema.autoCreateAll", "true");
        System.setProperty("hive.metastore.schema.verification", "false");
        System.setProperty("hive.metastore.try.direct.sql", "false");
        System.setProperty("hive.metastore.warehouse.dir", "file:" + System.getProperty("user.dir") + "/warehouse");
        HiveConf settings = new HiveConf();
        TxnDbUtil.prepDb(settings);
        IHMSHandler handler =
                RetryingHMSHandler.getProxy(settings, new HiveMetaStore.HMSHandler("test", settings, false), false);
        TServerSocket socket =
                new TServerSocket(new InetSocketAddress(InetAddress.getLoopbackAddress(), Integer.parseInt(args[0])));
        System.out.println("Listening");
        new TThreadPoolServer(new TThreadPoolServer.Args(socket).processor(new TSetIpAddressProcessor<>(handler)))
                .serve();
    }
}
