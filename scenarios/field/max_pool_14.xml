<?xml version="1.0"?>
<net name="max_pool_14" version="11">
  <layers>
    <layer id="0" name="x" type="Parameter" version="opset1">
      <data shape="1,64,112,112" element_type="f32"/>
      <output><port id="0" precision="FP32" names="x"/></output>
    </layer>
    <layer id="1" name="pool" type="MaxPool" version="opset14">
      <data kernel="3,3" strides="2,2" dilations="1,1" pads_begin="1,1" pads_end="1,1"
            rounding_type="floor" auto_pad="explicit" index_element_type="i64" axis="0"/>
      <input><port id="0"/></input>
      <output><port id="1" precision="FP32" names="y"/><port id="2" precision="I64"/></output>
    </layer>
    <layer id="2" name="result" type="Result" version="opset1">
      <input><port id="0"/></input>
    </layer>
  </layers>
  <edges>
    <edge from-layer="0" from-port="0" to-layer="1" to-port="0"/>
    <edge from-layer="1" from-port="1" to-layer="2" to-port="0"/>
  </edges>
</net>
