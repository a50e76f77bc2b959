import java.io.File;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.hive.common.StatsSetupConst;
import org.apache.hadoop.hive.common.type.HiveDecimal;
import org.apache.hadoop.hive.metastore.IMetaStoreClient;
import org.apache.hadoop.hive.metastore.Warehouse;
import org.apache.hadoop.hive.metastore.api.*;
import org.apache.hadoop.hive.metastore.api.utils.DecimalUtils;
import org.apache.hadoop.hive.ql.metadata.Hive;
import org.apache.hive.com.fasterxml.jackson.databind.JsonNode;
import org.apache.hive.com.fasterxml.jackson.databind.ObjectMapper;

/**
 * Gives an empty table the partitions and statistics that a profile records. SQL would need a statement for each
 * column of each partition. A check calls it through {@code reflect}, with the path of a JSON file.
 */
public final class RecordedTables {
  /** Gives what went wrong, or an empty text, since {@code reflect} turns an exception into NULL. */
  public static String call(String method, String path) {
    try {
      JsonNode request = new ObjectMapper().readTree(new File(path));
      if (method.equals("addPartitions")) addPartitions(request);
      else setStatistics(request);
      return "";
    } catch (Exception | LinkageError failure) {
      failure.printStackTrace();
      return failure.toString();
    }
  }

  /** Takes {@code database}, {@code table} and {@code partitions}, each with its values. */
  private static void addPartitions(JsonNode request) throws Exception {
    Table table = tableOf(request);
    List<Partition> partitions = new ArrayList<>();
    for (JsonNode values : request.get("partitions")) {
      StorageDescriptor storage = table.getSd().deepCopy();
      storage.setLocation(table.getSd().getLocation() + "/" + partitions.size());
      Map<String, String> parameters = new HashMap<>();
      for (String key : StatsSetupConst.FAST_STATS) parameters.put(key, "0");
      partitions.add(new Partition(textsOf(values), table.getDbName(), table.getTableName(), 0, 0, storage, parameters));
    }
    client().add_partitions(partitions);
  }

  /** Takes {@code partitions} with their {@code values}, {@code parameters} and {@code columns}. */
  private static void setStatistics(JsonNode request) throws Exception {
    Table table = tableOf(request);
    EnvironmentContext asGiven = new EnvironmentContext();
    asGiven.putToProperties(StatsSetupConst.DO_NOT_UPDATE_STATS, StatsSetupConst.TRUE);
    List<ColumnStatistics> statistics = new ArrayList<>();
    for (JsonNode one : request.get("partitions")) {
      List<String> values = textsOf(one.get("values"));
      Partition partition =
          values.isEmpty() ? null : client().getPartition(table.getDbName(), table.getTableName(), values);
      Map<String, String> parameters = partition == null ? table.getParameters() : partition.getParameters();
      parameters.remove(StatsSetupConst.ROW_COUNT);
      parameters.remove(StatsSetupConst.RAW_DATA_SIZE);
      one.get("parameters").fields().forEachRemaining(pair -> parameters.put(pair.getKey(), pair.getValue().asText()));
      if (partition == null) {
        client().alter_table_with_environmentContext(table.getDbName(), table.getTableName(), table, asGiven);
      } else {
        client().alter_partition(table.getDbName(), table.getTableName(), partition, asGiven);
      }

      ColumnStatisticsDesc of = new ColumnStatisticsDesc(partition == null, table.getDbName(), table.getTableName());
      if (partition != null) of.setPartName(Warehouse.makePartName(table.getPartitionKeys(), values));
      List<ColumnStatisticsObj> columns = new ArrayList<>();
      for (JsonNode column : one.get("columns")) {
        columns.add(new ColumnStatisticsObj(column.get("name").asText(), column.get("type").asText(), dataOf(column)));
      }
      ColumnStatistics own = new ColumnStatistics(of, columns);
      own.setEngine("hive");
      if (!columns.isEmpty()) statistics.add(own);
    }
    if (statistics.isEmpty()) return;
    SetPartitionsStatsRequest update = new SetPartitionsStatsRequest(statistics);
    update.setEngine("hive");
    client().setPartitionColumnStatistics(update);
  }

  private static ColumnStatisticsData dataOf(JsonNode column) {
    String type = column.get("type").asText().replaceAll("\\(.*", "");
    long nulls = column.get("nulls").asLong();
    long distinct = column.get("distinct").asLong();
    long filled = column.get("filled").asLong();
    double length = column.get("length").asDouble();
    JsonNode low = column.get("low");
    JsonNode high = column.get("high");
    switch (type) {
      case "boolean":
        return ColumnStatisticsData.booleanStats(new BooleanColumnStatsData(filled / 2, filled - filled / 2, nulls));
      case "binary":
        return ColumnStatisticsData.binaryStats(new BinaryColumnStatsData(Math.round(length), length, nulls));
      case "date":
        return ColumnStatisticsData.dateStats(new DateColumnStatsData(nulls, distinct));
      case "timestamp":
        return ColumnStatisticsData.timestampStats(new TimestampColumnStatsData(nulls, distinct));
      case "string":
      case "char":
      case "varchar":
        return ColumnStatisticsData.stringStats(new StringColumnStatsData(Math.round(length), length, nulls, distinct));
      case "float":
      case "double":
        DoubleColumnStatsData doubles = new DoubleColumnStatsData(nulls, distinct);
        doubles.setLowValue(low.asDouble());
        doubles.setHighValue(high.asDouble());
        return ColumnStatisticsData.doubleStats(doubles);
      case "decimal":
        DecimalColumnStatsData decimals = new DecimalColumnStatsData(nulls, distinct);
        decimals.setLowValue(decimalOf(low));
        decimals.setHighValue(decimalOf(high));
        return ColumnStatisticsData.decimalStats(decimals);
      default:
        LongColumnStatsData longs = new LongColumnStatsData(nulls, distinct);
        longs.setLowValue(low.asLong());
        longs.setHighValue(high.asLong());
        return ColumnStatisticsData.longStats(longs);
    }
  }

  private static Decimal decimalOf(JsonNode number) {
    return DecimalUtils.createThriftDecimal(HiveDecimal.create(number.decimalValue()).toString());
  }

  private static List<String> textsOf(JsonNode array) {
    List<String> texts = new ArrayList<>();
    array.forEach(item -> texts.add(item.asText()));
    return texts;
  }

  private static Table tableOf(JsonNode request) throws Exception {
    return client().getTable(request.get("database").asText(), request.get("table").asText());
  }

  private static IMetaStoreClient client() throws Exception {
    return Hive.get().getMSC();
  }
}
