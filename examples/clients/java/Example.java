// Calls Shapegate through a client made by openapi-generator: java Example URL FILE
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.List;
import org.openapitools.client.ApiClient;
import org.openapitools.client.ApiException;
import org.openapitools.client.api.ChecksApi;
import org.openapitools.client.model.*;

public class Example {
  public static void main(String[] arguments) throws Exception {
    var client = new ApiClient();
    client.updateBaseUri(arguments[0]);
    var checks = new ChecksApi(client);
    var file = Path.of(arguments[1]);

    var concat = new Concat().op(Concat.OpEnum.TENSOR_CONCAT).axis(0L)
        .addInputsItem(new Operand().type("tensor<3x4xf32>"))
        .addInputsItem(new Operand().shape(List.of(new Dim(5L), new Dim("?"))).dtype("f32"));
    var inferConcat = ChecksApi.APIInferConcatRequest.newBuilder()
        .concatOp(new ConcatOp(concat)).build();
    var joined = checks.inferConcat(inferConcat);
    System.out.println("concat: " + joined.getVerdict() + " " + joined.getResult().getType());

    var scatter = new TosaScatter().op(TosaScatter.OpEnum.TOSA_SCATTER)
        .data(new Operand().type("tensor<1x8x3xf32>"))
        .indices(new Operand().type("tensor<1x3xi32>").values(List.of(2L, 6L, 2L)))
        .updates(new Operand().type("tensor<1x3x3xf32>"));
    var scattered = checks.validateScatter(ChecksApi.APIValidateScatterRequest.newBuilder()
        .scatterOp(new ScatterOp(scatter)).build());
    System.out.println(
        "scatter: " + scattered.getVerdict() + " " + scattered.getDiagnostics().get(0).getRule());

    var ops = checks.checkBatch(ChecksApi.APICheckBatchRequest.newBuilder()
        .batch(new Batch().ops(List.of(new Op(concat), new Op(scatter)))).build()).getOps();
    System.out.println("batch: " + ops.get(0).getVerdict() + " " + ops.get(1).getVerdict());

    var source = new Source().name(file.getFileName().toString())
        .base64(Base64.getEncoder().encodeToString(Files.readAllBytes(file)));
    var report = checks.checkSources(ChecksApi.APICheckSourcesRequest.newBuilder()
        .sources(new Sources().addSourcesItem(source)).build());
    System.out.println(
        "file: " + report.getVerdict() + " " + report.getOps().get(0).getLocation().getFile());

    concat.getInputs().get(0).type("tensor<3x");
    try {
      checks.inferConcat(inferConcat);
    } catch (ApiException refusal) {
      var problem = client.getObjectMapper().readValue(refusal.getResponseBody(), Problem.class);
      System.out.println("error: " + problem.getStatus() + " " + problem.getPointer());
    }
  }
}
